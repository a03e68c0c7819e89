#include "acl/acl.h"

void SwapHalves(const float* in, float* out, size_t count) {
    size_t bytes = count * sizeof(float);
    float* onDevice = nullptr;
    aclrtMalloc((void**)&onDevice, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(onDevice, bytes, in, bytes, ACL_MEMCPY_HOST_TO_DEVICE);

    float* other = nullptr;
    aclrtMalloc((void**)&other, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemcpy(other, bytes, onDevice + count / 2, bytes / 2, ACL_MEMCPY_DEVICE_TO_DEVICE);
    aclrtMemcpy(other + count / 2, bytes / 2, onDevice, bytes / 2, ACL_MEMCPY_DEVICE_TO_DEVICE);
    aclrtMemcpy(out, bytes, other, bytes, ACL_MEMCPY_DEVICE_TO_HOST);
    aclrtFree(other);
    aclrtFree(onDevice);
}
