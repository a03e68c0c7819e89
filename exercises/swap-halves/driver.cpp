aclInit(nullptr);
aclrtSetDevice(0);
auto in = Input<float>("x");
std::vector<float> out(in.size());
SwapHalves(in.data(), out.data(), in.size());
Output(out);
