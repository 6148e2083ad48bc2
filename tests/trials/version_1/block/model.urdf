<robot name="block"><link name="block"><visual><geometry><mesh filename="block.obj"/></geometry></visual></link></robot>
