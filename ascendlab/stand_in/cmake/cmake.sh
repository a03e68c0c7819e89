# The tree's bin/cmake, after a line that sets `_modules`. It starts the machine's own cmake with the same arguments.
# A project of CANN 8's msopgen calls no find_package, so for that alone it adds npu_op_cann8.cmake.
# CMAKE_TOOLCHAIN_FILE in the environment could do this too, but it would replace the toolchain of other projects.

# A version manager's shim may lead back here, in the same process. The next cmake is tried then.
case ${_ascendlab_tried:-} in "$$:"*) ;; *) _ascendlab_tried=$$: ;; esac
_cmake=
set -f
IFS=:
for _folder in $PATH; do
  case $_ascendlab_tried in *":$_folder:"*) continue ;; esac
  if [ -f "$_folder/cmake" ] && [ -x "$_folder/cmake" ] && [ ! -f "$_folder/../ascendlab.info" ]; then
    _cmake=$_folder/cmake
    export _ascendlab_tried="$_ascendlab_tried$_folder:"
    break
  fi
done
if [ -z "$_cmake" ]; then
  case ${ASCENDLAB_LANG:-} in
  [Zz][Hh]*) echo '未安装cmake。在Debian、Ubuntu和WSL上，请运行`sudo apt install cmake`。' >&2 ;;
  *) echo 'cmake is not installed. On Debian, Ubuntu and WSL, run `sudo apt install cmake`.' >&2 ;;
  esac
  exit 127
fi

_source=.
_before=
for _word; do
  case $_before/$_word in
  */--build | */--install | */--workflow | */--find-package | */-E | */-P | */--help* | */--version) exec "$_cmake" "$@" ;;
  -S/*) _source=$_word ;;
  -B/* | --install-prefix/*) ;;
  *) case $_word in -S?*) _source=${_word#-S} ;; *) if [ -d "$_word" ]; then _source=$_word; fi ;; esac ;;
  esac
  _before=$_word
done

# A real toolkit that was set up after this tree builds the project itself.
if [ ! -f "${ASCEND_HOME_PATH:-}/ascendlab.info" ] && [ -d "${ASCEND_HOME_PATH:-}/include/acl" ]; then
  exec "$_cmake" "$@"
fi
# A clone of ops-math or its like would download its dependencies, and fail only then.
if [ -d "$_source/scripts/opgen" ] && grep -qs '^REPOSITORY_NAME=' -- "$_source/build.sh"; then
  case ${ASCENDLAB_LANG:-} in
  [Zz][Hh]*) echo 'ascendlab：这个算子仓的CMake文件需要CANN中未模拟的部分。请把`bash build.sh`换成`ascendlab repo`，选项不变。' >&2 ;;
  *) echo 'ascendlab: the CMake files of this operator repository need parts of CANN that are not emulated.' \
    'Write `ascendlab repo` in place of `bash build.sh`, with the same options.' >&2 ;;
  esac
  exit 1
fi
if [ -d "$_source/op_kernel" ] && grep -qsiE '^[^#]*opbuild *\(' -- "$_source/op_host/CMakeLists.txt"; then
  exec "$_cmake" "$@" "-DCMAKE_PROJECT_INCLUDE=$_modules/npu_op_cann8.cmake"
fi
exec "$_cmake" "$@"
