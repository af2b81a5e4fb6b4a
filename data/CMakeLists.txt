find_path(POYNTING_STB_DIR stb_truetype.h PATH_SUFFIXES stb REQUIRED)
find_file(POYNTING_FONT DejaVuSans.ttf REQUIRED
  PATHS /usr/share /usr/local/share ${CMAKE_PREFIX_PATH}
  PATH_SUFFIXES fonts fonts/truetype/dejavu fonts/dejavu fonts/dejavu-sans-fonts fonts/TTF
  DOC "The TrueType font that is built in for the pictures")

poynting_layer(data
  src/events.cpp src/files.cpp src/process.cpp src/system.cpp src/text.cpp src/vtk.cpp
  src/config/advice.cpp src/config/config.cpp src/config/override.cpp src/config/parser.cpp
  src/config/record.cpp src/config/setting.cpp src/config/tree.cpp src/config/units.cpp
  src/engine/folders.cpp src/engine/variables.cpp
  src/hdf5/library.cpp src/hdf5/read.cpp src/hdf5/write.cpp
  src/loading/datasets.cpp src/loading/loader.cpp
  src/pictures/axis.cpp src/pictures/canvas.cpp src/pictures/curves.cpp src/pictures/font.cpp
  src/pictures/heatmaps.cpp
  src/table/column_names.cpp src/table/csv.cpp src/table/csv_cells.cpp src/table/csv_layout.cpp
  src/table/finite.cpp src/table/npy.cpp src/table/npz.cpp src/table/table.cpp
  src/responses/answers.cpp src/responses/arrays.cpp src/responses/curve_tables.cpp
  src/responses/curves.cpp src/responses/designs.cpp src/responses/headings.cpp
  src/responses/folders.cpp src/responses/label_arrays.cpp src/responses/responses.cpp
  src/responses/sheet.cpp src/responses/traces.cpp
  src/touchstone/read.cpp src/touchstone/write.cpp)
target_include_directories(poynting_data SYSTEM PRIVATE ${POYNTING_STB_DIR})
set_source_files_properties(src/pictures/font.cpp PROPERTIES
  COMPILE_DEFINITIONS POYNTING_FONT="${POYNTING_FONT}")
# yaml-cpp's target has had a namespace only since 0.8.
if(TARGET yaml-cpp::yaml-cpp)
  set(yaml_target yaml-cpp::yaml-cpp)
else()
  set(yaml_target yaml-cpp)
endif()
target_link_libraries(poynting_data PUBLIC poynting_autodiff
                                    PRIVATE ${yaml_target} HDF5::HDF5 PNG::PNG ZLIB::ZLIB
                                            Threads::Threads)
# iconv is part of the C library, unless a site's prefix has GNU's own, whose header then comes first.
find_library(POYNTING_ICONV iconv)
if(POYNTING_ICONV)
  target_link_libraries(poynting_data PRIVATE ${POYNTING_ICONV})
endif()
