# The tests of the installed C interface. scripts/check-c.sh builds and runs them.
cmake_minimum_required(VERSION 3.21)
project(ashsift_tests C CXX)

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_EXTENSIONS OFF)
# Warnings in our headers count too.
set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
add_compile_options(-g -Wall -Wextra -Werror -pedantic -fsanitize=address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=address,undefined)

find_package(ashsift REQUIRED)
find_package(Threads REQUIRED)
find_package(Vulkan REQUIRED COMPONENTS glslangValidator)

foreach(shader affine blend)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${shader}.comp)
  add_custom_command(OUTPUT ${shader}.h DEPENDS ${source}
    COMMAND Vulkan::glslangValidator --quiet -V --vn ${shader} -o ${shader}.h ${source})
endforeach()

add_executable(tests
  harness.c host.c leaks.c affine.h blend.h
  borrowed.c calibration.c errors.c grouping.c images.c jobs.c kernels.c loops.c moves.c order.c spirv.c sums.c views.c
  wrapper.cpp)
target_compile_definitions(tests PRIVATE PACKAGE_VERSION="${ashsift_VERSION}")
target_include_directories(tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tests PRIVATE ashsift::ashsift Threads::Threads Vulkan::Vulkan)

add_executable(without_exceptions without_exceptions.cpp)
target_compile_features(without_exceptions PRIVATE cxx_std_20)
target_compile_options(without_exceptions PRIVATE -fno-exceptions -fno-rtti)
target_link_libraries(without_exceptions PRIVATE ashsift::ashsift)
