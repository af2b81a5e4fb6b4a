#include "gpu/kernel_cache.h"

#include "core/hash.h"
#include "debug/profile.h"

namespace poynting::autodiff::gpu {
namespace {

constexpr std::size_t hash_digits = 16;

std::string hash_of(std::string_view bytes) { return fmt::format("{:016x}", Hash(bytes).value()); }

}  // namespace

// An entry is the recipe, the image and a hash of the image. The driver trusts an image's own
// lengths, so it must never see one that is cut short.
std::unique_ptr<Module> load_kernels(Driver& driver, const std::string& source,
                                     CompileCache* cache) {
  const Properties& gpu = driver.properties();
  const std::string recipe =
      fmt::format("{}\n{}\n{}", gpu.name, hash_of(compiler_settings(gpu.capability)), source);
  const std::string key = hash_of(recipe);
  const std::string entry = cache != nullptr ? cache->find(key).value_or("") : "";
  if (entry.size() > recipe.size() + hash_digits && entry.starts_with(recipe)) {
    const std::string image =
        entry.substr(recipe.size(), entry.size() - recipe.size() - hash_digits);
    if (entry.ends_with(hash_of(image))) return driver.load(image);
  }
  const Timed timed("compiling kernels");
  const std::string image = compile_kernels(source, gpu.capability).image;
  std::unique_ptr<Module> module = driver.load(image);
  if (cache != nullptr) cache->store(key, recipe + image + hash_of(image));
  return module;
}

}  // namespace poynting::autodiff::gpu
