#ifndef HEPCL_RUNTIME_SETTINGS_H
#define HEPCL_RUNTIME_SETTINGS_H

#include <hepcl/algorithm.h>

const hepcl_algorithm *settings_algorithm(const hepcl_settings *settings);

#endif
