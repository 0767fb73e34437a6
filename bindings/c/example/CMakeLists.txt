# docs/c.md says how to build and run this.
cmake_minimum_required(VERSION 3.21)
project(cull_and_draw CXX)

find_package(ashsift REQUIRED)
find_package(Vulkan REQUIRED COMPONENTS glslangValidator)
find_path(VMA_INCLUDE_DIR vk_mem_alloc.h PATH_SUFFIXES vma REQUIRED)

foreach(stage vert frag)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/sprite.${stage})
  add_custom_command(OUTPUT sprite_${stage}.h DEPENDS ${source}
    COMMAND Vulkan::glslangValidator --quiet -V --vn sprite_${stage} -o sprite_${stage}.h ${source})
endforeach()

add_executable(cull_and_draw main.cpp cull.cpp device.cpp painter.cpp vma.cpp sprite_vert.h sprite_frag.h)
target_compile_features(cull_and_draw PRIVATE cxx_std_17)
target_include_directories(cull_and_draw PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(cull_and_draw SYSTEM PRIVATE ${VMA_INCLUDE_DIR})
target_link_libraries(cull_and_draw PRIVATE ashsift::ashsift Vulkan::Vulkan)
