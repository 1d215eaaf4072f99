// A 2 by 1 rectangle of three cells.
Point(1) = {0, 0, 0};
Extrude {0, 1, 0} { Point{1}; Layers{1}; }
Extrude {2, 0, 0} { Curve{1}; Layers{3}; Recombine; }
Physical Surface("all") = {5};
