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
  src/onnx/call.cpp src/onnx/evaluate.cpp src/onnx/export.cpp src/onnx/feeding.cpp
  src/onnx/onnx_model.cpp src/onnx/parameters.cpp src/onnx/rules.cpp src/onnx/signatures.cpp
  src/onnx/survey.cpp src/onnx/value.cpp
  src/onnx/operators/activations.cpp src/onnx/operators/control.cpp
  src/onnx/operators/elementwise.cpp src/onnx/operators/indexing.cpp src/onnx/operators/layers.cpp
  src/onnx/operators/layout.cpp src/onnx/operators/reductions.cpp src/onnx/operators/resize.cpp
  src/onnx/operators/windows.cpp
  src/pictures/axis.cpp src/pictures/canvas.cpp src/pictures/curves.cpp src/pictures/font.cpp
  src/pictures/heatmaps.cpp
  src/table/arrays.cpp src/table/column_names.cpp src/table/csv.cpp src/table/csv_cells.cpp src/table/csv_layout.cpp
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
target_link_libraries(poynting_data PUBLIC poynting_runtime
                                    PRIVATE ${yaml_target} HDF5::HDF5 PNG::PNG ZLIB::ZLIB
                                            Threads::Threads)
if(POYNTING_HAS_ONNX)
  # Only these files see protobuf.
  target_sources(poynting_data PRIVATE src/onnx/read.cpp src/onnx/write.cpp)
  target_link_libraries(poynting_data INTERFACE $<LINK_ONLY:onnx_proto>)
  get_target_property(onnx_definitions onnx_proto INTERFACE_COMPILE_DEFINITIONS)
  get_target_property(onnx_headers onnx_proto INTERFACE_INCLUDE_DIRECTORIES)
  list(APPEND onnx_headers ${Protobuf_INCLUDE_DIRS})
  list(REMOVE_ITEM onnx_headers ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
  list(TRANSFORM onnx_headers PREPEND -isystem)
  set_source_files_properties(src/onnx/read.cpp src/onnx/write.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_DEFINITIONS "${onnx_definitions}" COMPILE_OPTIONS "${onnx_headers}")
else()
  target_sources(poynting_data PRIVATE src/onnx/absent.cpp)
endif()
# iconv is part of the C library, unless a site's prefix has GNU's own, whose header then comes first.
find_library(POYNTING_ICONV iconv)
if(POYNTING_ICONV)
  target_link_libraries(poynting_data PRIVATE ${POYNTING_ICONV})
endif()
