// Which vector instructions and how many threads the CPU back end uses.
#pragma once

#include <string>
#include <vector>

namespace poynting::autodiff {

/// Those of "avx512", "avx2" and "portable" that this processor can run, best first.
std::vector<std::string> available_instruction_sets();

/// The one in use: the best available, unless `use_instruction_set` chose another.
std::string instruction_set();

/// Applies to eager operations and to graphs captured afterwards. Throws std::invalid_argument for
/// a name that is not available.
void use_instruction_set(const std::string& name);

/// Why bfloat16 instructions that this processor has are not used: a sentence for each kind.
std::vector<std::string> unused_bfloat16_instructions();

/// The number of threads that a fused region is shared among.
int thread_count();
/// Makes that 1, for the calling thread.
void use_one_thread();
/// With OMP_PROC_BIND, OpenMP holds the first thread to one place, and a program that it starts
/// would have only that. This gives it all the places again.
void unbind_this_thread();

}  // namespace poynting::autodiff
