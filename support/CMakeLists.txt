# What both the library and the apps need, and what is no part of the public API.

add_library(covey_support STATIC draft.c draft_litter.c spelling.c yaml_tree.c)
set_target_properties(covey_support PROPERTIES C_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
target_include_directories(covey_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(covey_support PUBLIC PkgConfig::COVEY_YAML)
