// Options as command flags, and as stored preferences.
#pragma once

#include <maya/MArgList.h>
#include <maya/MArgParser.h>
#include <maya/MSyntax.h>

#include <functional>
#include <optional>

#include "core/options.h"
#include "jostle/types.h"

namespace jostle::maya {

/// Parses the arguments of a command and runs its work, guarded. Maya itself reports what does not parse.
MStatus withArguments(const MSyntax& syntax, const MArgList& args,
                      const std::function<void(const MArgParser&)>& work);

MString flagOf(const Option& option);
/// With kForAll, those of the tools too.
void addFlags(MSyntax& syntax, Use use);
/// Lengths and angles are given in the scene's units. If one is bad, it throws and none is set.
/// Returns whether any was given.
bool readFlags(const MArgParser& parser, Use use, Options& options);

/// A flag of three lengths, in centimetres, or of three numbers.
std::optional<Vec3> pointFlag(const MArgParser& parser, const char* flag);
std::optional<Vec3> vectorFlag(const MArgParser& parser, const char* flag);
/// Gives `read` the arguments of each use of a flag that may be given many times.
void forEachUse(const MArgParser& parser, const char* flag, const std::function<void(const MArgList&)>& read);

/// Each is an optionVar named "jostle_" and its flag, in centimetres and radians.
Options loadPreferences();
void savePreferences(const Options& options);

}  // namespace jostle::maya
