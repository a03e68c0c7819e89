// What a tiling function may ask about the chip. Header-only: the figures are the ASCENDLAB_* macros.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "faked_chip.h"

// ascendlab's compiler gives the macros. For any other, the emulated tree has a header that does.
#ifndef ASCENDLAB_SOC_NAME
#include "ascendlab/chip_at_run_time.h"
#endif

namespace fe {
class PlatFormInfos {};
}  // namespace fe

enum class NpuArch : uint32_t {
    DAV_1001 = 1001,
    DAV_2002 = 2002,
    DAV_2201 = 2201,
    DAV_3002 = 3002,
    DAV_3510 = 3510,
    DAV_RESV = 0xFFFF
};

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, BT = 8, RESERVED };
enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };
enum class SocVersion {
    ASCEND910,
    ASCEND910B,
    ASCEND310P,
    ASCEND310B,
    ASCEND950,
    ASCEND910_95 = ASCEND950,
    ASCEND910_93 = 12,
    RESERVED_VERSION = 99999
};

class PlatformAscendC {
public:
    explicit PlatformAscendC(fe::PlatFormInfos* infos) : faked_(infos ? ascendlab::faked_chip() : nullptr) {}

    uint32_t GetCoreNum() const { return GetCoreNumAiv(); }
    uint32_t GetCoreNumAic() const { return faked_ ? faked_->cores : cubeCores_; }
    uint32_t GetCoreNumAiv() const {
        return faked_ ? faked_->cores : cubeCores_ * ASCENDLAB_VECTOR_CORES / ASCENDLAB_CUBE_CORES;
    }
    // Only the 310P has vector cores besides its AI Cores.
    uint32_t GetCoreNumVector() const { return ASCENDLAB_EXTRA_VECTOR_CORES; }

    // How many blocks cover `slices` vector tasks when a block is one cube core with its vector cores.
    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const {
        if (cubeCores == 0 || cubeCores > vectorCores) return slices;
        const uint32_t perBlock = vectorCores / cubeCores;
        const uint32_t blocks = (slices + perBlock - 1) / perBlock;
        return perBlock == 2 && blocks > cubeCores ? 0 : blocks;
    }
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const {
        return CalcTschNumBlocks(slices, cubeCores, vectorCores);
    }

    uint32_t GetLibApiWorkSpaceSize() const { return ASCENDLAB_SYSTEM_WORKSPACE_BYTES; }
    uint32_t GetResCubeGroupWorkSpaceSize() const { return IsAtlasA2() ? 1U << 20 : UINT32_MAX; }
    uint32_t GetResGroupBarrierWorkSpaceSize() const { return GetResCubeGroupWorkSpaceSize(); }

    void GetCoreMemSize(const CoreMemType& memory, uint64_t& bytes) const {
        const uint64_t keptBySystem = IsAtlasA2() ? 256 : 0;
        const uint64_t ubBytes = faked_ ? faked_->ubBytes : ASCENDLAB_UB_BYTES;
        switch (memory) {
            case CoreMemType::L0_A: bytes = ASCENDLAB_L0A_BYTES; break;
            case CoreMemType::L0_B: bytes = ASCENDLAB_L0B_BYTES; break;
            case CoreMemType::L0_C: bytes = ASCENDLAB_L0C_BYTES; break;
            case CoreMemType::L1: bytes = ASCENDLAB_L1_BYTES - keptBySystem; break;
            case CoreMemType::L2: bytes = ASCENDLAB_L2_BYTES; break;
            case CoreMemType::UB: bytes = ubBytes - keptBySystem - reservedUb_; break;
            case CoreMemType::HBM: bytes = ASCENDLAB_MEMORY_BYTES; break;
            case CoreMemType::BT: bytes = ASCENDLAB_BIAS_TABLE_BYTES; break;
            case CoreMemType::RESERVED: bytes = 0; break;
        }
    }
    void ReserveLocalMemory(ReservedSize size) { reservedUb_ = 8192U << static_cast<int>(size); }

    SocVersion GetSocVersion() const { return ASCENDLAB_SOC_VERSION; }
    NpuArch GetCurNpuArch() const { return static_cast<NpuArch>(ASCENDLAB_NPU_ARCH); }
    uint32_t GetVecRegLen() const { return ASCENDLAB_RUNS_VECTOR_FUNCTIONS ? 256 : 0; }

private:
    friend class PlatformAscendCManager;
    bool IsAtlasA2() const { return GetSocVersion() == SocVersion::ASCEND910B; }

    uint32_t cubeCores_ = ASCENDLAB_CUBE_CORES;
    const ascendlab::FakedChip* faked_;
    uint32_t reservedUb_ = 0;
};

class PlatformAscendCManager {
public:
    static PlatformAscendC* GetInstance() {
        static PlatformAscendC platform(nullptr);
        return &platform;
    }

    // There is one chip in a program, so a tiling made for another fits it only if that is a smaller variant.
    static PlatformAscendC* GetInstance(const char* soc) {
        static bool told = false;
        if (soc == nullptr || told || After(soc, ASCENDLAB_SOC_NAME, '\0')) return GetInstance();
        told = true;
        if (const uint32_t cores = CoresOfSmallerVariant(soc)) {
            GetInstance()->cubeCores_ = cores;
        } else {
            std::fprintf(stderr,
                         "ascendlab: PlatformAscendCManager::GetInstance(\"%s\") answers for %s, the chip "
                         "that runs this program. Choose another with --soc or ASCENDLAB_SOC.\n",
                         soc, ASCENDLAB_SOC_NAME);
        }
        return GetInstance();
    }

private:
    // Where `text` goes on with `end`, if it starts with `soc` in any letter case.
    static const char* After(const char* soc, const char* text, char end) {
        while (*soc != '\0' && *text != '\0' && (*soc | 0x20) == (*text | 0x20)) ++soc, ++text;
        return *soc == '\0' && *text == end ? text : nullptr;
    }

    // The list is "name:cores/name:cores/".
    static uint32_t CoresOfSmallerVariant(const char* soc) {
        for (const char* entry = ASCENDLAB_SMALLER_VARIANTS; *entry != '\0';
             entry = std::strchr(entry, '/') + 1)
            if (const char* colon = After(soc, entry, ':'))
                return static_cast<uint32_t>(std::atoi(colon + 1));
        return 0;
    }
};

}  // namespace platform_ascendc
