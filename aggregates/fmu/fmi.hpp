#pragma once

#include <cstddef>
#include <cstdint>

// The part of the C interfaces of FMI 2.0 and 3.0 that an importer needs, declared from the Modelica
// Association's standard. tests/peers compares each with the official headers.
namespace aggsim::fmu {

template <class Signature>
struct Function {
  const char* symbol;
};

using Handle = void*;
using Reference = std::uint32_t;
using Text = const char*;

enum class Status : int { ok, warning, discard, error, fatal, pending };

// Of a vector of states, or the like.
template <class T>
using VectorTransfer = Function<Status(Handle, T* values, std::size_t count)>;

// What the two versions have alike for saved states and model exchange, but for the names.
struct CommonFunctions {
  Function<Status(Handle, void** state)> get_state;
  Function<Status(Handle, void* state)> set_state;
  Function<Status(Handle, void** state)> free_state;
  Function<Status(Handle)> enter_event_mode;
  Function<Status(Handle)> enter_continuous_mode;
  Function<Status(Handle, double time)> set_time;
  VectorTransfer<const double> set_states;
  VectorTransfer<double> get_states;
  VectorTransfer<double> get_nominals;
  VectorTransfer<double> get_derivatives;
  VectorTransfer<double> get_indicators;
};

namespace fmi2 {

using Boolean = int;
enum class Interface : int { model_exchange, co_simulation };
enum class Question : int { step_status, pending_status, last_successful_time, terminated };

struct Callbacks {
  void (*log)(void* environment, Text instance, Status status, Text category, Text format, ...);
  void* (*allocate)(std::size_t count, std::size_t size);
  void (*release)(void* memory);
  void (*step_finished)(void* environment, Status status);
  void* environment;
};

struct EventInfo {
  Boolean again;
  Boolean terminate;
  Boolean nominals_changed;
  Boolean states_changed;
  Boolean has_next_event;
  double next_event;
};

template <class T>
using Transfer = Function<Status(Handle, const Reference* references, std::size_t count, T* values)>;

inline constexpr Function<Handle(Text name, Interface, Text guid, Text resources, const Callbacks*,
                                 Boolean visible, Boolean logging)>
    instantiate{"fmi2Instantiate"};
inline constexpr Function<Status(Handle, Boolean has_tolerance, double tolerance, double start,
                                 Boolean has_stop, double stop)>
    set_up_experiment{"fmi2SetupExperiment"};
inline constexpr Function<Status(Handle)> enter_initialisation{"fmi2EnterInitializationMode"};
inline constexpr Function<Status(Handle)> exit_initialisation{"fmi2ExitInitializationMode"};
inline constexpr Function<Status(Handle, double from, double length, Boolean no_rollback)> do_step{
    "fmi2DoStep"};
inline constexpr Function<Status(Handle, Question, Boolean*)> boolean_status{"fmi2GetBooleanStatus"};
inline constexpr Function<Status(Handle, Question, double*)> real_status{"fmi2GetRealStatus"};
inline constexpr Function<Status(Handle)> terminate{"fmi2Terminate"};
inline constexpr Function<void(Handle)> free_instance{"fmi2FreeInstance"};
inline constexpr Function<Status(Handle, const Reference* references, std::size_t count, const int* orders,
                                 const double* values)>
    set_input_derivatives{"fmi2SetRealInputDerivatives"};
inline constexpr Function<Status(Handle, EventInfo*)> new_discrete_states{"fmi2NewDiscreteStates"};
inline constexpr Function<Status(Handle, Boolean no_rollback, Boolean* event, Boolean* terminate)>
    complete_step{"fmi2CompletedIntegratorStep"};
inline constexpr CommonFunctions common{{"fmi2GetFMUstate"},
                                        {"fmi2SetFMUstate"},
                                        {"fmi2FreeFMUstate"},
                                        {"fmi2EnterEventMode"},
                                        {"fmi2EnterContinuousTimeMode"},
                                        {"fmi2SetTime"},
                                        {"fmi2SetContinuousStates"},
                                        {"fmi2GetContinuousStates"},
                                        {"fmi2GetNominalsOfContinuousStates"},
                                        {"fmi2GetDerivatives"},
                                        {"fmi2GetEventIndicators"}};

inline constexpr Transfer<double> get_real{"fmi2GetReal"};
inline constexpr Transfer<int> get_integer{"fmi2GetInteger"};
inline constexpr Transfer<Boolean> get_boolean{"fmi2GetBoolean"};
inline constexpr Transfer<Text> get_string{"fmi2GetString"};
inline constexpr Transfer<const double> set_real{"fmi2SetReal"};
inline constexpr Transfer<const int> set_integer{"fmi2SetInteger"};
inline constexpr Transfer<const Boolean> set_boolean{"fmi2SetBoolean"};
inline constexpr Transfer<const Text> set_string{"fmi2SetString"};

}  // namespace fmi2

namespace fmi3 {

enum class IntervalQualifier : int { not_yet_known, unchanged, changed };

using Log = void (*)(void* environment, Status status, Text category, Text message);
using IntermediateUpdate = void (*)(void*, double, bool, bool, bool, bool, bool*, double*);

template <class T>
using Transfer = Function<Status(Handle, const Reference* references, std::size_t count, T* values,
                                 std::size_t value_count)>;

inline constexpr Function<Handle(Text name, Text token, Text resources, bool visible, bool logging,
                                 bool event_mode, bool early_return, const Reference* intermediate,
                                 std::size_t intermediate_count, void* environment, Log, IntermediateUpdate)>
    instantiate{"fmi3InstantiateCoSimulation"};
inline constexpr Function<Status(Handle)> enter_configuration{"fmi3EnterConfigurationMode"};
inline constexpr Function<Status(Handle)> exit_configuration{"fmi3ExitConfigurationMode"};
inline constexpr Function<Status(Handle, bool has_tolerance, double tolerance, double start, bool has_stop,
                                 double stop)>
    enter_initialisation{"fmi3EnterInitializationMode"};
inline constexpr Function<Status(Handle)> exit_initialisation{"fmi3ExitInitializationMode"};
inline constexpr Function<Status(Handle, double from, double length, bool no_rollback, bool* event,
                                 bool* terminate, bool* returned_early, double* reached)>
    do_step{"fmi3DoStep"};
inline constexpr Function<Status(Handle, bool* again, bool* terminate, bool* nominals_changed,
                                 bool* states_changed, bool* has_next_event, double* next_event)>
    update_discrete_states{"fmi3UpdateDiscreteStates"};
inline constexpr Function<Status(Handle)> enter_step_mode{"fmi3EnterStepMode"};
inline constexpr Function<Status(Handle)> terminate{"fmi3Terminate"};
inline constexpr Function<void(Handle)> free_instance{"fmi3FreeInstance"};
inline constexpr Function<Handle(Text name, Text token, Text resources, bool visible, bool logging,
                                 void* environment, Log)>
    instantiate_for_exchange{"fmi3InstantiateModelExchange"};
inline constexpr Function<Status(Handle, std::size_t*)> count_states{"fmi3GetNumberOfContinuousStates"};
inline constexpr Function<Status(Handle, std::size_t*)> count_indicators{"fmi3GetNumberOfEventIndicators"};
inline constexpr Function<Status(Handle, bool no_rollback, bool* event, bool* terminate)> complete_step{
    "fmi3CompletedIntegratorStep"};
inline constexpr CommonFunctions common{{"fmi3GetFMUState"},
                                        {"fmi3SetFMUState"},
                                        {"fmi3FreeFMUState"},
                                        {"fmi3EnterEventMode"},
                                        {"fmi3EnterContinuousTimeMode"},
                                        {"fmi3SetTime"},
                                        {"fmi3SetContinuousStates"},
                                        {"fmi3GetContinuousStates"},
                                        {"fmi3GetNominalsOfContinuousStates"},
                                        {"fmi3GetContinuousStateDerivatives"},
                                        {"fmi3GetEventIndicators"}};

template <class... T>
using ClockTransfer = Function<Status(Handle, const Reference* references, std::size_t count, T*... values)>;

inline constexpr ClockTransfer<const bool> set_clock{"fmi3SetClock"};
inline constexpr ClockTransfer<double, IntervalQualifier> get_interval{"fmi3GetIntervalDecimal"};
inline constexpr ClockTransfer<const double> set_interval{"fmi3SetIntervalDecimal"};
inline constexpr ClockTransfer<double> get_shift{"fmi3GetShiftDecimal"};

inline constexpr Transfer<float> get_float32{"fmi3GetFloat32"};
inline constexpr Transfer<double> get_float64{"fmi3GetFloat64"};
inline constexpr Transfer<std::int8_t> get_int8{"fmi3GetInt8"};
inline constexpr Transfer<std::uint8_t> get_uint8{"fmi3GetUInt8"};
inline constexpr Transfer<std::int16_t> get_int16{"fmi3GetInt16"};
inline constexpr Transfer<std::uint16_t> get_uint16{"fmi3GetUInt16"};
inline constexpr Transfer<std::int32_t> get_int32{"fmi3GetInt32"};
inline constexpr Transfer<std::uint32_t> get_uint32{"fmi3GetUInt32"};
inline constexpr Transfer<std::int64_t> get_int64{"fmi3GetInt64"};
inline constexpr Transfer<std::uint64_t> get_uint64{"fmi3GetUInt64"};
inline constexpr Transfer<bool> get_boolean{"fmi3GetBoolean"};
inline constexpr Transfer<Text> get_string{"fmi3GetString"};
inline constexpr Transfer<const float> set_float32{"fmi3SetFloat32"};
inline constexpr Transfer<const double> set_float64{"fmi3SetFloat64"};
inline constexpr Transfer<const std::int8_t> set_int8{"fmi3SetInt8"};
inline constexpr Transfer<const std::uint8_t> set_uint8{"fmi3SetUInt8"};
inline constexpr Transfer<const std::int16_t> set_int16{"fmi3SetInt16"};
inline constexpr Transfer<const std::uint16_t> set_uint16{"fmi3SetUInt16"};
inline constexpr Transfer<const std::int32_t> set_int32{"fmi3SetInt32"};
inline constexpr Transfer<const std::uint32_t> set_uint32{"fmi3SetUInt32"};
inline constexpr Transfer<const std::int64_t> set_int64{"fmi3SetInt64"};
inline constexpr Transfer<const std::uint64_t> set_uint64{"fmi3SetUInt64"};
inline constexpr Transfer<const bool> set_boolean{"fmi3SetBoolean"};
inline constexpr Transfer<const Text> set_string{"fmi3SetString"};

}  // namespace fmi3
}  // namespace aggsim::fmu
