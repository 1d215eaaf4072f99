// A parallelogram with an unstructured mesh, whose top is a translate of its bottom.
Point(1) = {0, 0, 0, 0.5};
Point(2) = {2, 0, 0, 0.3};
Point(3) = {2.5, 1, 0, 0.3};
Point(4) = {0.5, 1, 0, 0.5};
Line(1) = {1, 2};
Line(2) = {2, 3};
Line(3) = {4, 3};
Line(4) = {4, 1};
Curve Loop(1) = {1, 2, -3, 4};
Plane Surface(1) = {1};
Periodic Curve{3} = {1} Translate{0.5, 1, 0};
Physical Curve("bottom") = {1};
Physical Curve("right") = {2};
Physical Curve("top") = {3};
Physical Curve("left") = {4};
Physical Surface("strip") = {1};
