// Cook's membrane, with cells that are smaller at the clamped side.
Point(1) = {0, 0, 0};
Point(2) = {48, 44, 0};
Point(3) = {48, 60, 0};
Point(4) = {0, 44, 0};
Line(1) = {1, 2};
Line(2) = {2, 3};
Line(3) = {4, 3};
Line(4) = {4, 1};
Curve Loop(1) = {1, 2, -3, 4};
Plane Surface(1) = {1};
Transfinite Curve{1, 3} = 7 Using Progression 1.6;
Transfinite Curve{4} = 5 Using Progression 2;
Transfinite Curve{2} = 5;
Transfinite Surface{1};
Recombine Surface{1};
Physical Surface("membrane", 1) = {1};
Physical Curve("clamp", 2) = {4};
Physical Curve("load", 3) = {2};
