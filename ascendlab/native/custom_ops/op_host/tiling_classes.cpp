// Describes the classes made with BEGIN_TILING_DATA_DEF, and notes how a tiling function uses them.
#include "call.h"
#include "json.h"
#include "register/tilingdata_base.h"

namespace ascendlab::op_host {
namespace {

std::string Describe(const optiling::TilingDef& tiling) {
    const auto describeField = [&](const TilingField& field) {
        return Object(
            Member("name", Quote(field.name)) + Member("count", std::to_string(field.count)) +
            Member("offset", std::to_string(field.offset)) +
            Member("type", field.type ? Quote(field.type) : Describe(tiling.AscendlabNested(field))));
    };
    return Object(Member("name", Quote(tiling.GetTilingClassName())) +
                  Member("file", Quote(tiling.AscendlabFile())) +
                  Member("size", std::to_string(tiling.GetDataSize())) +
                  Member("fields", Array(tiling.AscendlabFields(), describeField)));
}

}  // namespace

void DescribeTilingClasses() {
    for (const TilingRegistration& entry : TilingRegistrations()) {
        Reply("tiling_class", Member("key", Quote(entry.key)) + Member("layout", Describe(*entry.create())));
    }
}

void WatchTilingClasses() {
    tilingWatcher.saved = [](const optiling::TilingDef& tiling, size_t room) {
        ReplyWithStack("saved", Member("layout", Describe(tiling)) + Member("room", std::to_string(room)));
    };
    tilingWatcher.changedAfterSave = [](const char* field) {
        ReplyWithStack("changed_after_save", Member("field", Quote(field)));
    };
}

}  // namespace ascendlab::op_host
