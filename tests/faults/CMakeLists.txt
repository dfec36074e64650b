# --wrap reaches only what is linked in, so the parsers are taken from their archives where those exist.
find_library(LEEWAY_YAML_ARCHIVE libyaml.a)
find_library(LEEWAY_EXPAT_ARCHIVE libexpat.a)
leeway_suite(faults)
if(LEEWAY_YAML_ARCHIVE AND LEEWAY_EXPAT_ARCHIVE)
  target_link_options(test_faults PRIVATE
    LINKER:--whole-archive,${LEEWAY_YAML_ARCHIVE},${LEEWAY_EXPAT_ARCHIVE},--no-whole-archive)
endif()
foreach(function malloc calloc realloc aligned_alloc strdup free mmap)
  target_link_options(test_faults PRIVATE LINKER:--wrap=${function})
endforeach()
