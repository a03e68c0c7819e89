// Reads the request that ascendlab/emulator/custom_ops/host_calls.py writes: 64-bit numbers, and byte strings
// that start with their length.
#include <cstdio>
#include <cstdlib>

#include "call.h"

namespace ascendlab::op_host {
namespace {

std::FILE* request = nullptr;

void ReadExactly(void* target, size_t bytes) {
    if (std::fread(target, 1, bytes, request) != bytes) std::abort();
}

int64_t ReadNumber() {
    int64_t number = 0;
    ReadExactly(&number, sizeof(number));
    return number;
}

std::string ReadBytes() {
    std::string bytes(static_cast<size_t>(ReadNumber()), '\0');
    ReadExactly(bytes.data(), bytes.size());
    return bytes;
}

gert::Tensor ReadTensor(size_t position) {
    const auto type = static_cast<ge::DataType>(ReadNumber());
    const auto format = static_cast<ge::Format>(ReadNumber());
    gert::StorageShape shape;
    for (int64_t rank = ReadNumber(); rank > 0; --rank) shape.MutableOriginShape().AppendDim(ReadNumber());
    shape.MutableStorageShape() = shape.GetOriginShape();
    if (ReadNumber() == 0) return {shape, type, format, gert::kOnDeviceHbm, DeviceAddress(position)};
    return {shape, type, format, gert::kOnHost, (new std::string(ReadBytes()))->data()};
}

void ReadSide(Side& side) {
    for (int64_t declared = ReadNumber(); declared > 0; --declared) {
        int64_t count = ReadNumber();
        side.declared.emplace_back(side.tensors.size(), count);
        for (; count > 0; --count) side.tensors.push_back(ReadTensor(side.tensors.size()));
    }
}

}  // namespace

HostRequest& TheCall() {
    static HostRequest call;
    return call;
}

const HostRequest& ReadCall(const char* path) {
    request = std::fopen(path, "rb");
    if (request == nullptr) std::abort();
    HostRequest& call = TheCall();
    call.task = ReadBytes();
    call.type = ReadBytes();
    ReadSide(call.inputs);
    ReadSide(call.outputs);
    call.attributes.resize(static_cast<size_t>(ReadNumber()));
    for (Attribute& attribute : call.attributes) {
        attribute.name = ReadBytes();
        attribute.kind = ReadBytes();
        const auto items = static_cast<size_t>(ReadNumber());
        // The padding ends a string, and keeps a read through too wide a type inside the value.
        attribute.bytes = ReadBytes() + std::string(32, '\0');
        attribute.list = gert::ContinuousVector(attribute.bytes.data(), items);
    }
    return call;
}

}  // namespace ascendlab::op_host
