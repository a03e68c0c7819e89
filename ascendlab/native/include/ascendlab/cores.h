// What a kernel can ask about the core that runs it.
#pragma once

#include "ascendlab/prelude.h"

enum KernelMetaType : uint8_t {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2,
    KERNEL_TYPE_AICORE,
    KERNEL_TYPE_VECTORCORE,
    KERNEL_TYPE_MIX_AICORE,
    KERNEL_TYPE_MIX_VECTOR_CORE
};

// ascendlab finds this marker in the preprocessed kernel, as the vendor's build does.
#define KERNEL_TASK_TYPE_DEFAULT(type) static_cast<void>(::ascendlab::kTaskType<type>)

#define ASCEND_IS_AIC (g_coreType == ::AscendC::AIC)
#define ASCEND_IS_AIV (g_coreType == ::AscendC::AIV)
#define ASCEND_IS_NOT_AIC (g_coreType != ::AscendC::AIC)
#define ASCEND_IS_NOT_AIV (g_coreType != ::AscendC::AIV)

namespace ascendlab {
template <KernelMetaType Type>
constexpr KernelMetaType kTaskType = Type;

void reset_core_state();
}  // namespace ascendlab

namespace AscendC {

constexpr int32_t MIX = 0;
constexpr int32_t AIC = ascendlab::kCubeCore;
constexpr int32_t AIV = 2;

int64_t GetBlockIdx();
int64_t GetBlockNum();
int64_t GetSubBlockIdx();
int64_t GetSubBlockNum();
int64_t GetTaskRatio();
inline int64_t GetTaskRation() { return GetTaskRatio(); }

// Counts instructions, not time, so that a run is repeatable. The timing model is the place to ask for time.
int64_t GetSystemCycle(ASCENDLAB_SITE);

constexpr int16_t GetDataBlockSizeInBytes() { return 32; }
inline void InitSocState() { ascendlab::reset_core_state(); }

// A launch's workspace begins with a part reserved for the system; the user's part follows.
GM_ADDR GetSysWorkSpacePtr();
GM_ADDR GetUserWorkspace(GM_ADDR workspace);
void SetSysWorkspace(GM_ADDR workspace);
inline void SetSysWorkspaceForce(GM_ADDR workspace) { SetSysWorkspace(workspace); }

}  // namespace AscendC

using AscendC::GetSysWorkSpacePtr;
inline int64_t get_block_idx() { return block_idx; }
inline int64_t get_block_num() { return block_num; }
inline int64_t get_subblockid() { return AscendC::GetSubBlockIdx(); }
