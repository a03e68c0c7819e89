#pragma once

#include <memory>
#include <vector>

#include "cpu_types.h"

namespace aicpu {

class TensorShape {
public:
    std::vector<int64_t> GetDimSizes() const { return dims_; }
    void SetDimSizes(const std::vector<int64_t>& dims) { dims_ = dims; }
    int32_t GetDims() const { return static_cast<int32_t>(dims_.size()); }  // The rank.
    int64_t GetDimSize(int32_t index) const;
    int64_t NumElements() const;
    Format GetFormat() const { return format_; }
    void SetFormat(Format format) { format_ = format; }
    bool GetUnknownRank() const { return unknownRank_; }
    void SetUnknownRank(bool unknown) { unknownRank_ = unknown; }

private:
    std::vector<int64_t> dims_;
    Format format_ = FORMAT_ND;
    bool unknownRank_ = false;
};

}  // namespace aicpu
