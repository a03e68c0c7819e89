// The process in which a kernel launched from Python runs.
#include "launcher.h"

int main(int argc, char** argv) { return ascendlab_runner_main(argc, argv); }
