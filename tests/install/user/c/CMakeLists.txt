project(UserInC LANGUAGES C)

if(NOT COVEY_URL)
  find_package(Covey 0.1 REQUIRED)
endif()

add_executable(shared-c ../user.c)
target_link_libraries(shared-c PRIVATE Covey::covey)
add_executable(static-c ../user.c)
target_link_libraries(static-c PRIVATE Covey::covey_static)
