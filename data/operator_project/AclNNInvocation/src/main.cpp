// Calls the installed AddCustom through its generated aclnn interface.
#include "acl/acl.h"
#include "aclnn_add_custom.h"
#include "common.h"

constexpr int32_t kDevice = 0;
constexpr int64_t kShape[] = {8, 2048};
constexpr size_t kBytes = kShape[0] * kShape[1] * sizeof(aclFloat16);

// What one call holds. The destructor gives it all back, after a failure too.
struct Resources {
    void* memory[3] = {};  // x, y and z
    aclTensor* tensors[3] = {};
    void* workspace = nullptr;
    aclrtStream stream = nullptr;

    ~Resources()
    {
        if (stream != nullptr) aclrtDestroyStream(stream);
        if (workspace != nullptr) aclrtFree(workspace);
        for (int i = 0; i < 3; ++i) {
            if (tensors[i] != nullptr) aclDestroyTensor(tensors[i]);
            if (memory[i] != nullptr) aclrtFree(memory[i]);
        }
    }
};

static bool RunOp(aclrtRunMode mode)
{
    // On a board such as the Orange Pi this program itself runs on the device.
    const aclrtMemcpyKind in = mode == ACL_HOST ? ACL_MEMCPY_HOST_TO_DEVICE : ACL_MEMCPY_DEVICE_TO_DEVICE;
    const aclrtMemcpyKind out = mode == ACL_HOST ? ACL_MEMCPY_DEVICE_TO_HOST : ACL_MEMCPY_DEVICE_TO_DEVICE;

    std::vector<char> host[3] = {std::vector<char>(kBytes), std::vector<char>(kBytes), std::vector<char>(kBytes)};
    if (!ReadFile("../input/input_0.bin", host[0]) || !ReadFile("../input/input_1.bin", host[1])) return false;
    INFO_LOG("Set input success");

    Resources r;
    for (int i = 0; i < 3; ++i) {
        CHECK(aclrtMalloc(&r.memory[i], kBytes, ACL_MEM_MALLOC_HUGE_FIRST));
        r.tensors[i] = aclCreateTensor(kShape, 2, ACL_FLOAT16, nullptr, 0, ACL_FORMAT_ND, kShape, 2, r.memory[i]);
    }
    for (int i = 0; i < 2; ++i) {
        CHECK(aclrtMemcpy(r.memory[i], kBytes, host[i].data(), kBytes, in));
        INFO_LOG("Copy input[%d] success", i);
    }
    CHECK(aclrtCreateStream(&r.stream));
    INFO_LOG("Create stream success");

    // The first phase runs the tiling function, on the host.
    uint64_t workspaceSize = 0;
    aclOpExecutor* executor = nullptr;
    CHECK(aclnnAddCustomGetWorkspaceSize(r.tensors[0], r.tensors[1], r.tensors[2], &workspaceSize, &executor));
    INFO_LOG("Execute aclnnAddCustomGetWorkspaceSize success, workspace size %zu", size_t(workspaceSize));
    if (workspaceSize > 0) CHECK(aclrtMalloc(&r.workspace, workspaceSize, ACL_MEM_MALLOC_HUGE_FIRST));

    // The second phase queues the kernel. Nothing is computed for sure until the stream is waited for.
    CHECK(aclnnAddCustom(r.workspace, workspaceSize, executor, r.stream));
    INFO_LOG("Execute aclnnAddCustom success");
    CHECK(aclrtSynchronizeStream(r.stream));
    INFO_LOG("Synchronize stream success");

    CHECK(aclrtMemcpy(host[2].data(), kBytes, r.memory[2], kBytes, out));
    INFO_LOG("Copy output[0] success");
    if (!WriteFile("../output/output_z.bin", host[2])) return false;
    INFO_LOG("Write output success");
    INFO_LOG("Run op success");
    return true;
}

static bool Run()
{
    CHECK(aclInit("../scripts/acl.json"));
    CHECK(aclrtSetDevice(kDevice));
    INFO_LOG("Set device[%d] success", kDevice);
    aclrtRunMode mode = ACL_HOST;
    CHECK(aclrtGetRunMode(&mode));
    INFO_LOG("Get RunMode[%d] success", mode);
    INFO_LOG("Init resource success");

    const bool ran = RunOp(mode);

    CHECK(aclrtResetDevice(kDevice));
    INFO_LOG("Reset Device success");
    CHECK(aclFinalize());
    INFO_LOG("Destroy resource success");
    return ran;
}

int main() { return Run() ? 0 : 1; }
