// Which of Highway's x86 instruction sets this processor runs. Both are false on any other.
#pragma once

namespace jostle {

bool hasSse4();
bool hasAvx2();

}  // namespace jostle
