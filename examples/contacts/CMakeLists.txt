# A project of its own that uses an installed Pleat: see docs/install.md.
cmake_minimum_required(VERSION 4.4)
project(Contacts LANGUAGES CXX)

find_package(Pleat REQUIRED)

add_executable(contacts contacts.cpp)
target_link_libraries(contacts PRIVATE Pleat::model Pleat::loss)
