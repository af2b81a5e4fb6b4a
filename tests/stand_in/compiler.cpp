// NVRTC's calls. The host's compiler makes a shared library of the source, which is kept for later
// runs, and the image is its path.
#include <nvrtc.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include "stand_in/stand_in.h"

// NOLINTNEXTLINE(readability-identifier-naming): nvrtc.h names it.
struct _nvrtcProgram {
  std::map<std::string, std::string> files;
  std::string image, log;
  bool is_virtual = false;
};

namespace stand_in {
namespace {

namespace fs = std::filesystem;

constexpr std::array architectures{75, 80, 86, 89, 90};

std::string text_of(const fs::path& file) {
  return (std::ostringstream() << std::ifstream(file).rdbuf()).str();
}

/// The text in quotes, for the shell.
std::string quoted(const std::string& text) {
  std::string result = "'";
  for (const char c : text) result += c == '\'' ? "'\\''" : std::string(1, c);
  return result + "'";
}

bool compile(_nvrtcProgram& program) {
  program.image = image_prefix;
  if (only_counts) return true;
  program.files["language.h"] = text_of(POYNTING_LANGUAGE_HEADER);
  std::string all = POYNTING_KERNEL_FLAGS;
  for (const auto& [name, text] : program.files) all += text;
  const fs::path library =
      fs::path(POYNTING_STAND_IN_CACHE) / fmt::format("{:016x}.so", std::hash<std::string>()(all));
  program.image = std::string(image_prefix) + library.string();
  if (fs::exists(library)) return true;

  const fs::path folder = fmt::format("{}.{}", library.string(), getpid());
  for (const auto& [name, text] : program.files) {
    fs::create_directories((folder / name).parent_path());
    std::ofstream(folder / name) << text;
  }
  // The command builds in two steps, so that the sanitizers' own libraries are not linked.
  const std::string command = fmt::format(
      "cd {0} && {{ {1} {2} -I. -include language.h -x c++ -c kernels.cu && {1} -shared kernels.o "
      "{3} " POYNTING_LINK_FLAG " -o kernels.so; }} >log 2>&1",
      quoted(folder.string()), quoted(std::string(POYNTING_HOST_COMPILER)), POYNTING_KERNEL_FLAGS,
      quoted(fs::canonical(own_path()).string()));
  const bool succeeded = std::system(command.c_str()) == 0;  // NOLINT(bugprone-command-processor)
  program.log = text_of(folder / "log");
  // The source is kept for a reader.
  fs::rename(folder / "kernels.cu", fs::path(library).replace_extension(".cu"));
  if (succeeded) fs::rename(folder / "kernels.so", library);
  fs::remove_all(folder);
  return succeeded;
}

nvrtcResult give_size(const std::string& text, std::size_t* size, bool exists = true) {
  *size = exists ? text.size() + 1 : 0;
  return NVRTC_SUCCESS;
}

nvrtcResult give(const std::string& text, char* out, bool exists = true) {
  if (exists) std::copy_n(text.c_str(), text.size() + 1, out);
  return NVRTC_SUCCESS;
}

}  // namespace
}  // namespace stand_in

using namespace stand_in;

const char* nvrtcGetErrorString(nvrtcResult /*result*/) {
  return "an error of the stand-in's compiler";
}

nvrtcResult nvrtcVersion(int* major, int* minor) {
  *major = CUDA_VERSION / 1000;
  *minor = CUDA_VERSION % 1000 / 10;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetNumSupportedArchs(int* count) {
  *count = architectures.size();
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int* known) {
  std::copy(architectures.begin(), architectures.end(), known);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* /*name*/,
                               int count, const char* const* texts, const char* const* names) {
  *program = new _nvrtcProgram{{{"kernels.cu", source}}};
  for (int i = 0; i < count; ++i) (*program)->files[names[i]] = texts[i];
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  delete *program;
  *program = nullptr;
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char* const* options) {
  const std::scoped_lock lock(mutex);
  ++counts.compilations;
  for (int i = 0; i < count; ++i)
    program->is_virtual = program->is_virtual ||
                          std::string_view(options[i]).starts_with("--gpu-architecture=compute");
  return compile(*program) ? NVRTC_SUCCESS : NVRTC_ERROR_COMPILATION;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, std::size_t* size) {
  return give_size(program->log, size);
}
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) { return give(program->log, log); }
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, std::size_t* size) {
  return give_size(program->image, size);
}
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* image) { return give(program->image, image); }
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, std::size_t* size) {
  return give_size(program->image, size, !program->is_virtual);
}
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* image) {
  return give(program->image, image, !program->is_virtual);
}
