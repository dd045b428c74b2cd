#pragma once

#include "school/steering/obstacle_steering.h"
#include "school/steering/routes.h"
