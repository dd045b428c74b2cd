// Tells which of Highway's x86 instruction sets this processor runs. On any other processor, both say no.
#pragma once

namespace jostle {

bool hasSse4();
bool hasAvx2();

}  // namespace jostle
