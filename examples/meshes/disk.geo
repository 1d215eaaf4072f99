// A disk of radius 1: gmsh -2 -order 2 disk.geo
Point(1) = {0, 0, 0, 0.4};
Point(2) = {1, 0, 0, 0.4};
Point(3) = {0, 1, 0, 0.4};
Point(4) = {-1, 0, 0, 0.4};
Point(5) = {0, -1, 0, 0.4};
Circle(1) = {2, 1, 3};
Circle(2) = {3, 1, 4};
Circle(3) = {4, 1, 5};
Circle(4) = {5, 1, 2};
Curve Loop(1) = {1:4};
Plane Surface(1) = {1};
Point{1} In Surface{1};

Physical Point("center") = {1};
Physical Point("east") = {2};
Physical Curve("rim") = {1:4};
Physical Surface("clay") = {1};
