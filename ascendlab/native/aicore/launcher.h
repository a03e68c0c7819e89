// The ways into a launch. The first two run it in a process of its own, which ends with it.
#pragma once

extern "C" {

// The runner's main: `runner REQUEST_FD`, or `runner LIBRARY SYMBOL...` to print kernels' signatures.
int ascendlab_runner_main(int argc, char** argv);

// For a kernel that is part of the calling program. Returns the child's process id, or -1.
int ascendlab_fork_launch(int request_fd, int output_fd);

// For a program that a debugger holds: runs it in this process. `library` has the kernel, or is empty.
void ascendlab_launch_here(int request_fd, const char* library);
}
