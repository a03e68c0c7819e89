#include "acl/acl.h"
#include "aclnnop/aclnn_tanh.h"

void RunTanh(aclTensor* self, aclTensor* out, aclrtStream stream) {
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    aclnnTanhGetWorkspaceSize(self, out, &size, &executor);
    struct Guard { void* p = nullptr; ~Guard() { if (p) aclrtFree(p); } } guard;
    void*& workspace = guard.p;
    if (size > 0) aclrtMalloc(&workspace, size, ACL_MEM_MALLOC_HUGE_FIRST);
    aclnnTanh(workspace, size, executor, stream);
    aclrtEvent done;
    aclrtCreateEvent(&done);
    aclrtRecordEvent(done, stream);
    aclrtSynchronizeEvent(done);
    aclrtDestroyEvent(done);
}
