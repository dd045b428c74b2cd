# Sourced by ./run after tools/parts.sh: the part `maya` of ./run test, which loads the real plug-in into a
# stand-in for Maya. It runs only by name, since it needs Autodesk's headers.

plan_maya() {
  [[ ${MAYA_DEVKIT-} ]] ||
    fail "set MAYA_DEVKIT to the folder of Maya's devkit, or of its headers alone, to run the tests called maya"
  [[ $MAYA_DEVKIT == /* ]] || MAYA_DEVKIT=$called_from/$MAYA_DEVKIT
  export MAYA_DEVKIT
  need clang-tidy
  configure_dev
  configure standin -DJOSTLE_PREBUILT_ENGINE="$PWD/build/dev/libjostle.a"
  step library
  step maya library
  step maya_tidy
}

step_maya() {
  build standin jostle_maya_plugin_tests
  find build/standin -name '*.gcda' -delete
  build/standin/jostle_maya_plugin_tests --gtest_brief=1
  "$python" tools/maya_coverage.py build/standin --least 80
}

step_maya_tidy() { nice -n 19 "$python" tools/maya_tidy.py build/standin; }
