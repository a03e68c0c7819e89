// Describes the classes made with BEGIN_TILING_DATA_DEF, and notes how a tiling function uses them.
#include "call.h"
#include "register/tilingdata_base.h"

namespace ascendlab::op_host {
namespace {

std::string Describe(const optiling::TilingDef& tiling) {
    const auto describeField = [&](const TilingField& field) {
        return Json()
            .text("name", field.name)
            .number("count", field.count)
            .number("offset", field.offset)
            .raw("type", field.type ? json_text(field.type) : Describe(tiling.AscendlabNested(field)))
            .object();
    };
    return Json()
        .text("name", tiling.GetTilingClassName())
        .text("file", tiling.AscendlabFile())
        .number("size", tiling.GetDataSize())
        .raw("fields", json_list(tiling.AscendlabFields(), describeField))
        .object();
}

}  // namespace

void DescribeTilingClasses() {
    for (const TilingRegistration& entry : TilingRegistrations()) {
        Reply("tiling_class", Json().text("key", entry.key).raw("layout", Describe(*entry.create())));
    }
}

void WatchTilingClasses() {
    TheTilingWatcher().saved = [](const optiling::TilingDef& tiling, size_t room) {
        ReplyWithStack("saved", Json().raw("layout", Describe(tiling)).number("room", room));
    };
    TheTilingWatcher().changedAfterSave = [](const char* field) {
        ReplyWithStack("changed_after_save", Json().text("field", field));
    };
}

}  // namespace ascendlab::op_host
