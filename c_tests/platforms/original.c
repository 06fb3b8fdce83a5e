/* Stands for the clFFT.dll that a program came with. */
int clfftCreateDefaultPlan(void) { return 4097; }
int clfftEnqueueTransform(void) { return 4097; }
