/* With chiSqSwitch, one kernel has two fits, whose sizes must be constants. So the host puts the
   files of the fit after this one a second time, where they get one pulse and other names. */

INLINE void fit_all_offsets(fit_settings settings, global const float8 *templates, bool finds_time,
                            local const digi_pack *pack, local uint *is_decided, pack_hits *out)
{
    fit_pack(settings, templates, finds_time, pack, is_decided, out);
}

#if SWITCHES
#undef ONE_PULSE
#define ONE_PULSE 1

#define pulse_set one_pulse_pulse_set
#define template_at one_pulse_template_at
#define pulse_delay one_pulse_pulse_delay
#define shift_pulse one_pulse_shift_pulse
#define changes_of one_pulse_changes_of
#define make_pulses one_pulse_make_pulses
#define is_invertible one_pulse_is_invertible
#define normal_equations one_pulse_normal_equations
#define solve_free one_pulse_solve_free
#define only_highest_bit one_pulse_only_highest_bit
#define solve_non_negative one_pulse_solve_non_negative
#define covariance one_pulse_covariance
#define fit_result one_pulse_fit_result
#define start_from_noise one_pulse_start_from_noise
#define add_time_jitter one_pulse_add_time_jitter
#define factorise one_pulse_factorise
#define decorrelate one_pulse_decorrelate
#define product_from one_pulse_product_from
#define set_up_equations one_pulse_set_up_equations
#define find_residual one_pulse_find_residual
#define fit_pulses one_pulse_fit_pulses
#define project_out one_pulse_project_out
#define arrival_time one_pulse_arrival_time
#define fit_pack one_pulse_fit_pack
#endif
