# A user's project in C++ alone, with a folder in C. It fetches Covey from COVEY_URL, or else finds it.
cmake_minimum_required(VERSION 3.25)
project(User LANGUAGES CXX)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)

# Another library that goes by the name of one of Covey's.
add_library(PkgConfig::YAML INTERFACE IMPORTED)
target_link_libraries(PkgConfig::YAML INTERFACE not-the-yaml-of-covey)

if(COVEY_URL)
  include(FetchContent)
  FetchContent_Declare(Covey GIT_REPOSITORY ${COVEY_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Covey)
  add_subdirectory(c)
else()
  add_subdirectory(c) # First, so that it finds Covey for itself.
  find_package(Covey 0.1 REQUIRED)
endif()

configure_file(user.c user.cpp COPYONLY)
add_executable(shared-cpp user.cpp)
target_link_libraries(shared-cpp PRIVATE Covey::covey)
add_executable(static-cpp user.cpp)
target_link_libraries(static-cpp PRIVATE Covey::covey_static)
