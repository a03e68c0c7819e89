# A terminal of the workbook: the learner's own settings, and then the commands that the notebooks have.
_ascendlab_path=$PATH
[ ! -r ~/.bashrc ] || . ~/.bashrc
[ "$PATH" = "$_ascendlab_path" ] || PATH=$_ascendlab_path:$PATH
unset _ascendlab_path
