// ReadFile and WriteFile. Tests seldom look at what they return, so each refusal is also told.
#include "../op_host/call.h"
#include "include/data_utils.h"

namespace {

bool Refuse(const char* about, const std::string& path, ascendlab::Site site, size_t found = 0,
            size_t room = 0) {
    ascendlab::op_host::Reply("file_refused", ascendlab::Json()
                                                  .text("about", about)
                                                  .text("path", path)
                                                  .number("found", found)
                                                  .number("room", room)
                                                  .text("file", site.file)
                                                  .number("line", site.line));
    return false;
}

}  // namespace

bool ReadFile(const std::string& path, size_t& size, void* buffer, size_t capacity, ascendlab::Site site) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return Refuse("read", path, site);
    const auto bytes = static_cast<size_t>(status.st_size);
    if (bytes == 0 || bytes > capacity) return Refuse("size", path, site, bytes, capacity);
    std::ifstream file(path, std::ios::binary);
    if (!file.read(static_cast<char*>(buffer), status.st_size)) return Refuse("read", path, site);
    size = bytes;
    return true;
}

bool WriteFile(const std::string& path, const void* buffer, size_t size, ascendlab::Site site) {
    if (buffer == nullptr) return Refuse("write", path, site);
    std::ofstream file(path, std::ios::binary);
    file.write(static_cast<const char*>(buffer), static_cast<std::streamsize>(size)).flush();
    return file.good() || Refuse("write", path, site);
}
