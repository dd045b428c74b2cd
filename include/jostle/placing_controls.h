// The tables of controls for placing and dressing. controls.h says what is made from them.
//
// A table holds the plain members of its struct. Lists of objects, locks and matrices are not controls, since
// each front end has its own way of naming objects.
#pragma once

#include "jostle/audit.h"
#include "jostle/controls.h"
#include "jostle/drag.h"
#include "jostle/dressing.h"
#include "jostle/strewing.h"

namespace jostle {

/// The groups say which gestures a control bears on. "Moving" is for moves alone, and "Turning" is for turns
/// and scalings alone. "Contact", "Snapping" and "Solving" are for all three.
const ControlTable<GrabOptions>& grabControls();

const ControlTable<SettleOptions>& settleControls();

/// ScatterOptions::settle is covered by settleControls().
const ControlTable<ScatterOptions>& scatterControls();

/// FillOptions::settle and Dab::settle are covered by settleControls() too.
const ControlTable<FillOptions>& fillControls();

const ControlTable<StrewOptions>& strewControls();

const ControlTable<Dab>& dabControls();

const ControlTable<AuditOptions>& auditControls();

}  // namespace jostle
