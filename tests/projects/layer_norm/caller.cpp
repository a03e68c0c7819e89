// Normalises {1, 2, 3, 4, 5} by aclnn, with no beta, and prints y, the mean and rstd.
#include <cstdio>

#include "acl/acl.h"
#include "aclnn_layer_norm_custom.h"

int main() {
    aclInit(nullptr);
    aclrtSetDevice(0);
    float host[5][5] = {{1, 2, 3, 4, 5}, {2, 2, 2, 2, 2}};
    const int64_t shapes[5][2] = {{1, 5}, {5}, {1, 5}, {1}, {1}}, axes[5] = {2, 1, 2, 1, 1};
    void* device[5];
    aclTensor* tensors[5];
    for (int i = 0; i < 5; ++i) {
        aclrtMalloc(&device[i], sizeof host[i], ACL_MEM_MALLOC_HUGE_FIRST);
        aclrtMemcpy(device[i], sizeof host[i], host[i], sizeof host[i], ACL_MEMCPY_HOST_TO_DEVICE);
        tensors[i] =
            aclCreateTensor(shapes[i], axes[i], ACL_FLOAT, nullptr, 0, ACL_FORMAT_ND, shapes[i], axes[i], device[i]);
    }
    uint64_t bytes;
    aclOpExecutor* executor;
    if (aclnnLayerNormCustomGetWorkspaceSize(tensors[0], tensors[1], nullptr, 2.0, -1, tensors[2], tensors[3],
                                             tensors[4], &bytes, &executor) ||
        aclnnLayerNormCustom(nullptr, bytes, executor, nullptr) || aclrtSynchronizeStream(nullptr))
        return 1;
    for (int i = 0; i < 5; ++i) {
        aclrtMemcpy(host[i], sizeof host[i], device[i], sizeof host[i], ACL_MEMCPY_DEVICE_TO_HOST);
        aclDestroyTensor(tensors[i]);
        aclrtFree(device[i]);
    }
    for (float y : host[2]) printf("%g ", y);
    printf("%g %g\n", host[3][0], host[4][0]);
}
