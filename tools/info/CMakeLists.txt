add_library(tool_info STATIC catalogue.c check.c gather.c models.c print.c rank.c)
target_link_libraries(tool_info PUBLIC tool_frame)

add_executable(covey-info main.c)
target_link_libraries(covey-info PRIVATE tool_info)
