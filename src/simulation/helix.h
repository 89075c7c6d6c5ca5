/* A charged particle in a uniform field along z. Lengths are in mm and momenta in GeV. */
#ifndef HEPCL_SIMULATION_HELIX_H
#define HEPCL_SIMULATION_HELIX_H

typedef struct helix {
    double x, y, z;
    double phi, cot_theta; /* of the direction */
    double pt;
    double charge_field; /* charge times field, in GeV/mm */
} helix;

/* The transverse path to the next outward crossing of a cylinder round the z axis, or to a plane
   across it; infinite if there is none. */
double helix_path_to_radius(const helix *track, double radius);
double helix_path_to_z(const helix *track, double z);

helix helix_moved(const helix *track, double path);

#endif
