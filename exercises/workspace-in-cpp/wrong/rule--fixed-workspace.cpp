#include "acl/acl.h"
#include "aclnnop/aclnn_tanh.h"

void RunTanh(aclTensor* self, aclTensor* out, aclrtStream stream) {
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    aclnnTanhGetWorkspaceSize(self, out, &size, &executor);
    void* workspace = nullptr;
    aclrtMalloc(&workspace, 16 << 20, ACL_MEM_MALLOC_HUGE_FIRST);
    aclnnTanh(workspace, size, executor, stream);
    aclrtSynchronizeStream(stream);
    aclrtFree(workspace);
}
