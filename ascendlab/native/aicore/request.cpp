#include "request.h"

#include <unistd.h>

namespace ascendlab {

Request request;

namespace {

struct Reader {
    void fill(void* destination, size_t size) {
        if (pread(fd, destination, size, offset) != static_cast<ssize_t>(size)) _exit(70);
        offset += size;
    }
    template <typename... Fields>
    void fields(Fields&... each) {
        (fill(&each, sizeof each), ...);
    }
    template <typename List>
    void list(List& items) {
        uint64_t count;
        fields(count);
        items.resize(count);
        fill(items.data(), count * sizeof items[0]);
    }
    int fd;
    off_t offset = 0;
};

}  // namespace

void read_request(int fd) {
    Reader in{fd};
    Request& r = request;
    in.fields(static_cast<RequestHead&>(r), r.chip);
    in.list(r.library);
    in.list(r.symbol);
    in.list(r.arguments);
    in.list(r.pointers);
    in.list(r.view_bytes);
    in.list(r.allocations);
}

}  // namespace ascendlab
