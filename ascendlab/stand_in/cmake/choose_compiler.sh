# Usage: choose_compiler.sh BISHENG COMPILE-COMMAND...
# The machine's compiler cannot read a kernel, so bisheng takes the sources that our CMake modules have marked.
bisheng=$1
shift
case " $* " in
*".c ") ;; # C is not C++, and holds no kernel.
*" -DASCENDLAB_COMPILE_WITH_BISHENG "*)
  while [ "${1#-}" = "$1" ]; do shift; done
  exec "$bisheng" "$@"
  ;;
esac
exec "$@"
