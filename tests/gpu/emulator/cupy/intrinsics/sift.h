#define sinpif(x) ((float)sin(M_PI * (x)))
#define cospif(x) ((float)cos(M_PI * (x)))
