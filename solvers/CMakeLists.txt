find_package(nlohmann_json 3.9 REQUIRED)

poynting_layer(solvers
  src/fit.cpp src/job.cpp src/predict.cpp src/train.cpp
  src/evaluation/figures.cpp src/evaluation/grid.cpp src/evaluation/reference.cpp
  src/pinn/arrival_times.cpp src/pinn/collocation.cpp src/pinn/field_model.cpp src/pinn/loss.cpp
  src/pinn/settings.cpp
  src/training/checkpoint.cpp src/training/history.cpp src/training/loop.cpp
  src/training/run_folder.cpp src/training/settings.cpp src/training/summary.cpp)
set_source_files_properties(src/training/summary.cpp PROPERTIES
  COMPILE_DEFINITIONS POYNTING_VERSION="${PROJECT_VERSION}")
target_link_libraries(poynting_solvers PUBLIC poynting_physics
                                       PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
