// The one call that this process serves, and the pieces that serve it.
#pragma once

#include <string>
#include <vector>

#include "../../json.h"
#include "register/op_def_registry.h"

namespace ascendlab::op_host {

struct Attribute {
    std::string name;
    std::string kind;
    std::string bytes;
    gert::ContinuousVector list;
};

// The tensors passed for the inputs (or the outputs), and which of them belong to each declared one.
struct Side {
    std::vector<gert::Tensor> tensors;
    std::vector<gert::AnchorInstanceInfo> declared;
};

struct HostRequest {
    std::string task;
    std::string type;
    Side inputs;
    Side outputs;
    std::vector<Attribute> attributes;
};

// request.cpp
const HostRequest& ReadCall(const char* path);
HostRequest& TheCall();

// watch.cpp: the reply is a file with one JSON object on each line.
void StartWatching(const char* replyPath, unsigned seconds);
void Reply(const char* event, const Json& members);
void ReplyWithStack(const char* event, const Json& members);
void ForgetTrail();
std::string Trail();
void* DeviceAddress(size_t input);

// definitions.cpp, tiling_classes.cpp and templates.cpp
void CreateOperator(const std::string& type);
void DescribeOperators();
void DescribeTilingClasses();
void WatchTilingClasses();
void DescribeTemplates();

// ../ai_cpu/serve.cpp, which only the program of an AI CPU kernel links.
[[gnu::weak]] void ServeAiCpu(const HostRequest& call);
// ../unit_tests/runner.cpp, which only a program of unit tests links.
[[gnu::weak]] void RunUnitTests(const std::string& filter);

}  // namespace ascendlab::op_host
