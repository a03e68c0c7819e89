# A message, in the learner's language.
function(_ascendlab_say level english chinese)
  if("$ENV{ASCENDLAB_LANG}" MATCHES "^[Zz][Hh]")
    message(${level} "${chinese}")
  else()
    message(${level} "${english}")
  endif()
endfunction()
