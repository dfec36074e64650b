# What every part of the project is compiled with.
add_library(leeway_flags INTERFACE)
target_include_directories(leeway_flags INTERFACE
  ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/kernels ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(leeway_flags INTERFACE $<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)

# Nothing here lets the compiler assume away NaN or infinity: bad input must stay visible.
set(host_flags -Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wno-psabi
               -fno-math-errno -fno-trapping-math -ffp-contract=fast -fvisibility=hidden)
if(LEEWAY_WERROR)
  list(APPEND host_flags -Werror)
endif()
target_compile_options(leeway_flags INTERFACE "$<$<COMPILE_LANGUAGE:C,CXX>:${host_flags}>")

# Turns LW_ASSERT on.
if(LEEWAY_SANITIZE)
  target_compile_definitions(leeway_flags INTERFACE LW_CHECK_INVARIANTS)
endif()
target_compile_definitions(leeway_flags INTERFACE $<$<CONFIG:Debug>:LW_CHECK_INVARIANTS>)

if(LEEWAY_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-fsanitize=${LEEWAY_SANITIZE};-fno-sanitize-recover=all;-g1>")
  # Clang, unlike GCC, also stops at NULL + 0, which is the end of every empty list.
  add_compile_options($<$<COMPILE_LANG_AND_ID:C,Clang>:-fno-sanitize=pointer-overflow>)
  add_link_options(-fsanitize=${LEEWAY_SANITIZE})
endif()

# Every C file of these folders, so that a new one needs no line here.
function(leeway_sources variable)
  list(TRANSFORM ARGN APPEND /*.c OUTPUT_VARIABLE patterns)
  file(GLOB found CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()
