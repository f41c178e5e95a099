# The compiler flags of every target in the project.

add_compile_definitions(_GNU_SOURCE)
set(COVEY_C_WARNINGS -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes
  -Wmissing-prototypes -Wformat=2 -Wundef -Wvla -Wwrite-strings)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${COVEY_C_WARNINGS}>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
set(CMAKE_COMPILE_WARNING_AS_ERROR ${COVEY_WERROR})

if(COVEY_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:C>:-fsanitize=${COVEY_SANITIZE};-fno-sanitize-recover=all;-fno-omit-frame-pointer>")
  # ThreadSanitizer ignores fences. Covey's order wake-ups, and no data.
  add_compile_options($<$<COMPILE_LANG_AND_ID:C,GNU>:-Wno-tsan>)
  add_link_options(-fsanitize=${COVEY_SANITIZE})
endif()
