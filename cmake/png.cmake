# libpng is for `leeway render` and `leeway fuse` alone, so the library neither links it nor needs it to build.
find_package(PNG 1.6 QUIET)
if(PNG_FOUND)
  target_link_libraries(leeway_cli PUBLIC PNG::PNG)
else()
  message(STATUS "leeway: building without `leeway render` or PNG frames, which need libpng (apt install libpng-dev)")
endif()
target_compile_definitions(leeway_cli PRIVATE LW_HAS_PNG=$<BOOL:${PNG_FOUND}>)
