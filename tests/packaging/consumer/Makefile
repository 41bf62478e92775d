# The same program from a plain compiler and pkg-config. Run it with VPATH set to this directory.

consumer: main.cpp checkpoint.cpp
	$(CXX) $(CXXFLAGS) $(shell pkg-config --cflags cistern) -o $@ $^ $(shell pkg-config --libs cistern)
