// cv::dft on UMat against OpenCV's own code on the host.
#include <cstdio>
#include <opencv2/core.hpp>
#include <opencv2/core/ocl.hpp>

static bool agrees(int columns, int rows, int type, int flags, bool in_place) {
    cv::Mat host(rows, columns, type), expected;
    cv::randu(host, -1, 1);
    flags |= cv::DFT_COMPLEX_OUTPUT;
    cv::dft(host, expected, flags);

    // The left part of a wider image, so that its rows have padding.
    cv::UMat wide(rows, columns + 3, type), input = wide.colRange(0, columns), output;
    host.copyTo(input);
    if (in_place) output = input;
    cv::dft(input, output, flags);
    cv::ocl::finish();
    double error = cv::norm(output, expected, cv::NORM_L2 | cv::NORM_RELATIVE);
    std::printf("%dx%d, flags %d: error %.1e\n", columns, rows, flags, error);
    return error < (type == CV_64FC2 ? 1e-14 : 1e-6);
}

int main() {
    std::printf("OpenCV %s on %s\n", CV_VERSION, cv::ocl::Device::getDefault().name().c_str());
    if (!cv::ocl::haveAmdFft()) return std::puts("OpenCV did not load the library"), 1;
    bool right = agrees(16, 1, CV_32FC2, 0, false);
    right &= agrees(30, 8, CV_32FC2, cv::DFT_ROWS | cv::DFT_INVERSE, false);
    right &= agrees(60, 48, CV_32FC2, 0, false);
    right &= agrees(12, 50, CV_32FC2, cv::DFT_INVERSE | cv::DFT_SCALE, true);
    right &= agrees(20, 6, CV_64FC2, cv::DFT_SCALE, false);
    return !right;
}
