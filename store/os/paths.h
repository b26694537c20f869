#pragma once

#include <filesystem>
#include <string>

namespace growler {

// Whether no step of the path is a symbolic link, in one system call. The path need not exist.
// False also where the kernel cannot tell.
bool HasNoLinks(const std::string& path);

// The running program's file. Empty if that is not known.
std::filesystem::path ProgramPath();

}  // namespace growler
